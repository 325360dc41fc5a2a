import { type Attributes, ROOT_CONTEXT, type Span, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { type Model, type Outcome, type Request, tidyCost } from './model.js';
import type { Notify } from './options.js';
import type { Seat } from './seat.js';

/** OpenTelemetry spans for a run and its requests. No row text goes into one, and so no error message or explanation. */
export class Tracing {
  readonly #provider: BasicTracerProvider;
  readonly #run: Span;
  readonly #notify: Notify;

  constructor(name: string, { url, serviceName, notify }: { url: string; serviceName: string; notify: Notify }) {
    this.#provider = new BasicTracerProvider({
      resource: resourceFromAttributes({ 'service.name': serviceName }),
      spanLimits: { attributeCountLimit: 16_384 },
      spanProcessors: [
        new BatchSpanProcessor(new OTLPTraceExporter({ url, timeoutMillis: 3000 }), { maxQueueSize: 16_384 }),
      ],
    });
    this.#run = this.#provider.getTracer('classifyq').startSpan(`classifyq ${name}`, {}, ROOT_CONTEXT);
    this.#notify = notify;
  }

  traced(model: Model, seat: Seat): Model {
    const tracer = this.#provider.getTracer('classifyq');
    const context = trace.setSpan(ROOT_CONTEXT, this.#run);
    const operation = seat.route === 'chat' ? 'chat' : 'classify';
    const attributes = { 'gen_ai.operation.name': operation, 'gen_ai.request.model': seat.name };
    return {
      async ask(request) {
        const span = tracer.startSpan(`${operation} ${seat.name}`, { kind: SpanKind.CLIENT, attributes }, context);
        const outcome = await model.ask(request);
        const fault = outcome.results.find(({ failure, answer }) => failure ?? answer.type === 'refusal');
        end(span, attributesOf(request, outcome), fault && (fault.failure?.kind ?? 'refusal'));
        return outcome;
      },
      capacity: () => model.capacity(),
    };
  }

  async close(counts: object, errorType: string | undefined): Promise<void> {
    end(
      this.#run,
      Object.fromEntries(Object.entries(counts).map(([name, value]) => [`classifyq.${name}`, value ?? undefined])),
      errorType,
    );
    await this.#provider
      .shutdown()
      .catch(() => this.#notify('Traces could not be exported. Check OTEL_EXPORTER_OTLP_ENDPOINT.', 'warning'));
  }
}

function end(span: Span, attributes: Attributes, errorType: string | undefined): void {
  span.setAttributes({ ...attributes, 'error.type': errorType });
  if (errorType) span.setStatus({ code: SpanStatusCode.ERROR });
  span.end();
}

function attributesOf({ questions }: Request, { results, usage }: Outcome): Attributes {
  const attributes: Attributes = {
    'gen_ai.usage.input_tokens': usage.input_tokens,
    'gen_ai.usage.output_tokens': usage.output_tokens,
    'gen_ai.usage.cost': usage.cost === null ? undefined : tidyCost(usage.cost),
  };
  results.forEach((result, at) => {
    if (result.failure) return;
    const { noul, confidence, probabilities } = result.answer;
    const shares = noul === undefined ? probabilities : { true: noul, false: 1 - noul };
    attributes['gen_ai.response.model'] = result.model;
    attributes[`classifyq.question.${questions[at]?.key}.confidence`] =
      noul === undefined ? (confidence ?? undefined) : Math.max(noul, 1 - noul);
    attributes[`classifyq.question.${questions[at]?.key}.probabilities`] = shares && JSON.stringify(shares);
  });
  return attributes;
}
