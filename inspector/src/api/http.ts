// The backend of a page that a program serves.
import type { Backend } from "./types";

/** Moves the token out of the address bar, where a screenshot or a bookmark would keep it. */
function takeToken(): string | null {
  const url = new URL(location.href);
  const given = url.searchParams.get("token");
  try {
    if (given) {
      sessionStorage.setItem("token", given);
      url.searchParams.delete("token");
      history.replaceState(null, "", url);
    }
    return sessionStorage.getItem("token");
  } catch {
    return given;
  }
}

export function httpBackend(): Backend {
  const token = takeToken();
  const headers = new Headers({ "Content-Type": "application/json" });
  if (token && /^\w+$/.test(token)) headers.set("Authorization", `Bearer ${token}`);
  return async (route, body) => {
    const response = await fetch(`api/${route}`, { method: "POST", headers, body });
    return { status: response.status, json: await response.text() };
  };
}
