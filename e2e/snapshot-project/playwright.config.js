export default {
  workers: 2,
  retries: 1,
  // These only end a test that hangs.
  timeout: 300_000,
  expect: { timeout: 120_000 },
  use: { launchOptions: JSON.parse(process.env.LAUNCH) },
  projects: [
    { name: 'parallel', testMatch: 'parallel.spec.js' },
    { name: 'main', testIgnore: ['parallel.spec.js', 'templates.spec.js', 'ignored.spec.js'] },
    { name: 'ignoring', testMatch: 'ignored.spec.js', ignoreSnapshots: true },
    ...['wide', 'narrow'].map((name) => ({
      name,
      testMatch: 'templates.spec.js',
      dependencies: name === 'narrow' ? ['wide'] : [],
      snapshotPathTemplate: 'unused/{arg}{ext}',
      expect: {
        timeout: 120_000,
        toHaveScreenshot: {
          pathTemplate: '{projectName}/shots/{platform}/{arg}-{projectName}{ext}',
        },
      },
    })),
  ],
};
