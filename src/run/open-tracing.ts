import { variable } from '../env.js';
import type { Settings } from './options.js';
import type { Tracing } from './tracing.js';

/** Loads nothing unless an OpenTelemetry endpoint is set. */
export async function openTracing(name: string, { env, notify }: Settings): Promise<Tracing | undefined> {
  const base = variable(env, 'OTEL_EXPORTER_OTLP_ENDPOINT')?.replace(/\/$/, '');
  const url = variable(env, 'OTEL_EXPORTER_OTLP_TRACES_ENDPOINT') ?? (base && `${base}/v1/traces`);
  if (!url || variable(env, 'OTEL_SDK_DISABLED')?.toLowerCase() === 'true') return undefined;
  const { Tracing } = await import('./tracing.js');
  return new Tracing(name, { url, serviceName: variable(env, 'OTEL_SERVICE_NAME') ?? 'classifyq', notify });
}
