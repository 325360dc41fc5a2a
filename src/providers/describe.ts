import { StoppedError } from '../errors.js';
import type { Judge, Route } from '../questions/question.js';
import type { Notes } from '../run/cache/store.js';
import type { Notify } from '../run/options.js';
import type { Seat } from '../run/seat.js';
import { didYouMean } from '../text.js';
import { type CatalogueFailure, fetchCatalogue } from './catalogue.js';
import type { Http } from './http.js';
import { JEV, knownDecisionModel } from './known-models.js';
import type { Listing } from './service.js';
import { type HostedModel, routesOf, type Target, targetOf } from './target.js';

export interface DescriberOptions {
  /** Undefined when offline. */
  readonly http: Http | undefined;
  /** Where the last catalogue seen is kept. */
  readonly notes: () => Promise<Notes | undefined>;
  readonly notify: Notify;
}

export interface Described {
  readonly seat: Seat;
  readonly target: Target;
}

/** Finds out how hosted models are asked and what they cost. Only Orq's need its catalogue, which is read once. */
export class Describer {
  readonly #options: DescriberOptions;
  #catalogue: Promise<Listing[] | CatalogueFailure> | undefined;

  constructor(options: DescriberOptions) {
    this.#options = options;
  }

  async describe(judge: Judge, hosted: HostedModel): Promise<Described> {
    const routes = routesOf(hosted.service);
    const { route, listing } =
      routes.length > 1 ? await this.#lookUp(judge, hosted) : { route: routes[0] as Route, listing: undefined };
    const target = targetOf(hosted, route);
    const known = route === 'decisions' ? knownDecisionModel(hosted.model) : undefined;
    const seat: Seat = {
      name: judge.model,
      destination: `${hosted.service.name} (${target.url.host})`,
      endpoint: target.url.href,
      model: hosted.model,
      route,
      price: listing?.price ?? known?.price,
      contextTokens: known?.contextTokens ?? listing?.contextTokens,
      maxQuestions: JEV.test(hosted.model) ? 1000 : route === 'chat' ? 50 : hosted.service.maxQuestions,
    };
    return { seat, target };
  }

  async #lookUp(judge: Judge, hosted: HostedModel): Promise<{ route: Route; listing: Listing | undefined }> {
    const { http, notes, notify } = this.#options;
    const { model } = hosted;
    const isJev = model.startsWith('typesafe/jev-');
    if (http) this.#catalogue ??= fetchCatalogue(http, hosted);
    const catalogue = await this.#catalogue;
    if (catalogue && 'status' in catalogue && catalogue.status === 401) throw new StoppedError(catalogue.message);
    const listings = Array.isArray(catalogue) ? catalogue : [];
    const fresh = listings.find(({ id }) => id === model) ?? listings.find(({ bareName }) => bareName === model);
    const noteKey = `listing ${hosted.base} ${model}`;
    if (fresh && !isJev) (await notes())?.setNote(noteKey, fresh);
    const listing = fresh ?? (isJev ? undefined : ((await notes())?.note(noteKey) as Listing | undefined));
    const listed = listing && (listing.kinds.includes('classify') ? 'decisions' : 'chat');
    const given = judge.route ?? (fresh && listed);
    if (given) return { route: given, listing };

    const why = !catalogue
      ? "Orq's catalogue is not read offline"
      : Array.isArray(catalogue)
        ? `Orq's catalogue does not list ${model}`
        : "Orq's catalogue cannot be read";
    if (!listed && !isJev && catalogue) {
      const detail = Array.isArray(catalogue)
        ? didYouMean(
            model,
            listings.map(({ id }) => id),
          )
        : ` ${catalogue.message}`;
      throw new StoppedError(
        `${why}, so how to ask ${model} is unknown.${detail} See \`classifyq models\`, or state the route in the question file: judges: [{model: ${model}, route: decisions}] (or chat).`,
      );
    }
    const route = listed ?? (isJev || knownDecisionModel(model) ? 'decisions' : 'chat');
    const how = route === 'chat' ? 'a chat model, and prompted' : 'a decision model';
    notify(
      `${why}: ${model} is assumed to be ${how}${listed ? ', as in the last catalogue seen' : ''}.`,
      catalogue ? 'warning' : 'info',
    );
    return { route, listing };
  }
}
