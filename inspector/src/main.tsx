import "./styles/index.css";

import { render } from "preact";

import { connect } from "./api/client";
import { httpBackend } from "./api/http";
import { App } from "./shell/app";
import { go, viewInAddress } from "./shell/navigation";
import { refresh, status, watch } from "./shell/session";
import { restoreTheme } from "./ui/theme";

restoreTheme();
connect(IS_PLAYGROUND ? (await import("./playground/backend")).playgroundBackend() : httpBackend());
await refresh();
if (status.value?.merging && !viewInAddress()) go("diff");
render(<App />, document.getElementById("app") ?? document.body);
void watch();
