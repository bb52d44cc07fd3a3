const { LAUNCH, SCRATCH } = process.env;

export default {
  workers: 1,
  timeout: 900_000,
  expect: { timeout: 120_000 },
  outputDir: `${SCRATCH}/results`,
  snapshotPathTemplate: `${SCRATCH}/baselines/{arg}{ext}`,
  use: { launchOptions: JSON.parse(LAUNCH), viewport: { width: 1280, height: 720 } },
};
