import { defineConfig } from '@playwright/test';

export default defineConfig({
  outputDir: '../test-results',
  testMatch: '*.spec.ts',
  timeout: 300_000,
  expect: { timeout: 60_000 },
  forbidOnly: true,
  workers: 1,
  reporter: 'list',
});
