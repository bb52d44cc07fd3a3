const PORT = 41873;

export default {
  workers: 1,
  // These only end a test that hangs.
  timeout: 300_000,
  expect: { timeout: 120_000 },
  webServer: {
    command: `npx vite --host 127.0.0.1 --port ${PORT} --strictPort`,
    url: `http://127.0.0.1:${PORT}`,
  },
  use: { baseURL: `http://127.0.0.1:${PORT}`, launchOptions: JSON.parse(process.env.LAUNCH) },
};
