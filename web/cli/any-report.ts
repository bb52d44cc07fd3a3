// The type from which docs/report.schema.json is made.

import type { ExperimentsReport } from '../labs/experiments/types.ts';
import type { BrokenDiceReport, DiceReport } from '../labs/micropoly/types.ts';
import type { ComparisonReport } from '../labs/precision/compare.ts';
import type { ProbesReport } from '../labs/precision/types.ts';
import type { CheckResult } from '../pipeline/capture.ts';
import type { DiffReport } from '../report/diff.ts';
import type { LintReport } from '../report/lint.ts';
import type { MergedReport } from '../report/merge.ts';
import type { CalibrateReport, RenderReport, VerifyReport } from '../report/types.ts';

/** The result of the library's `check()`, without its images. */
export type SavedCheckResult = Omit<CheckResult, 'images'>;

/** Any JSON that rasterproof reports. */
export type Report =
  | VerifyReport
  | MergedReport
  | DiffReport
  | LintReport
  | CalibrateReport
  | RenderReport
  | SavedCheckResult
  | ProbesReport
  | ComparisonReport
  | DiceReport
  | BrokenDiceReport
  | ExperimentsReport;
