import { InputError, messageOf } from '../core/errors.ts';
import { REPORT_FORMAT_VERSION, type ReportHead } from './types.ts';

/** A saved report of a version that this release knows. Its shape is the caller's to check. */
export function parseVersioned<Report extends ReportHead>(text: string): Report | null {
  let report: Report | null;
  try {
    report = JSON.parse(text);
  } catch (error) {
    throw new InputError(`not JSON: ${messageOf(error)}`);
  }
  if (Number(report?.formatVersion) > REPORT_FORMAT_VERSION)
    throw new InputError('formatVersion: this report needs a newer rasterproof');
  return report;
}
