// Calling a user's listener.

/** As with an EventTarget, its failure is the host's to report, and does not stop the caller. */
export function notify<News>(listener: ((news: News) => void) | undefined, news: News): void {
  try {
    listener?.(news);
  } catch (failure) {
    queueMicrotask(() => {
      throw failure;
    });
  }
}
