// Polling. It pauses in a hidden tab, and a failure keeps the last good data beside the problem.
import { keepPreviousData, queryOptions, useQueries, useQuery } from "@tanstack/react-query";
import { asProblem, getJson, type Problem } from "./requests";

interface Outcome<T> {
  data?: T;
  problem?: Problem;
}

export interface Answer<T> extends Outcome<T> {
  isAsking: boolean;
}

interface Polling {
  /** Milliseconds between requests. */
  every?: number | false;
  /** Shows the answer for the last path until the new one has come. */
  keepLast?: boolean;
}

function optionsFor<T>(path: string, { every = false, keepLast = false }: Polling) {
  return queryOptions({
    queryKey: [path],
    queryFn: async ({ client, signal }): Promise<Outcome<T>> => {
      try {
        return { data: await getJson<T>(path, signal) };
      } catch (error) {
        signal.throwIfAborted();
        return { data: client.getQueryData<Outcome<T>>([path])?.data, problem: asProblem(error) };
      }
    },
    // What failed is tried again, even if its data would never change.
    refetchInterval: (query) => every || (query.state.data?.problem ? 10_000 : false),
    placeholderData: keepLast ? keepPreviousData : undefined,
  });
}

export function useAnswer<T>(path: string, polling: Polling = {}): Answer<T> {
  const query = useQuery(optionsFor<T>(path, polling));
  return { ...query.data, isAsking: query.isFetching };
}

/** Each path is asked by itself, so a slow cluster delays no other. */
export function useAnswers<T>(paths: string[], polling: Polling): Answer<T>[] {
  const queries = useQueries({ queries: paths.map((path) => optionsFor<T>(path, polling)) });
  return queries.map((query) => ({ ...query.data, isAsking: query.isFetching }));
}
