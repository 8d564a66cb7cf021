// One front end for three kinds of page. The server or `pyre` says which, and a static page holds its data.
import "uplot/dist/uPlot.min.css";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/parts.css";
import "./styles/figures.css";
import "./styles/report.css";

import { createRoot } from "react-dom/client";
import { Dashboard } from "./dashboard/Dashboard";
import { Report } from "./report/Report";
import { loadRuns } from "./report/run";
import { SupportPage } from "./support/Support";

function takeData() {
  const holder = document.getElementById("data");
  holder?.remove(); // a long trace's text is tens of megabytes
  return JSON.parse(holder?.textContent ?? "null");
}

function page(kind: string | undefined) {
  if (kind === "report") return <Report runs={loadRuns(takeData().runs)} />;
  if (kind === "support") return <SupportPage verification={takeData()} />;
  // The cookie has taken over, and the token should reach no bookmark or screenshot.
  if (location.search) history.replaceState(null, "", location.pathname + location.hash);
  return <Dashboard />;
}

const root = document.getElementById("root");
const render = () => root && createRoot(root).render(page(root.dataset.kind));
// A canvas that is drawn before the font is there keeps the fallback.
document.fonts.load('1em "Pyre Inter"').then(render, render);
