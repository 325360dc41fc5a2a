import { variable } from '../env.js';
import { UsageError } from '../errors.js';
import type { Settings } from './options.js';
import type { Tracing } from './tracing.js';

/** Loads nothing unless an OpenTelemetry endpoint is set. */
export async function openTracing(name: string, { env, notify }: Settings): Promise<Tracing | undefined> {
  const base = variable(env, 'OTEL_EXPORTER_OTLP_ENDPOINT')?.replace(/\/$/, '');
  const url = variable(env, 'OTEL_EXPORTER_OTLP_TRACES_ENDPOINT') ?? (base && `${base}/v1/traces`);
  if (!url || variable(env, 'OTEL_SDK_DISABLED')?.toLowerCase() === 'true') return undefined;
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new UsageError('OTEL_EXPORTER_OTLP_ENDPOINT must be a URL, such as http://localhost:4318.');
  }
  const { Tracing } = await import('./tracing.js');
  return new Tracing(name, { url, serviceName: variable(env, 'OTEL_SERVICE_NAME') ?? 'classifyq', notify });
}
