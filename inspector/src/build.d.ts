/** Set by vite.config.ts. */
declare const IS_PLAYGROUND: boolean;
