// The frame around every page: navigation, the theme, and the keys.
import { Component, useEffect, useRef, type ReactNode } from "react";
import { useKeys } from "./hooks";
import { Icon, type IconName } from "./Icon";
import { Empty } from "./parts";
import { linkTo, useRoute, type Params } from "./route";
import { toggleTheme, useTheme } from "./theme";

export interface Page {
  id: IconName;
  title: string;
  about: ReactNode;
  content: ReactNode;
  controls?: ReactNode;
  keys?: [string, string][];
  /** Those of its parameters that it has again when the user comes back. */
  sticky?: string[];
}

/** A record that was edited by hand may hold anything. It then costs one page, and not the navigation. */
class Guard extends Component<{ children: ReactNode }, { error?: unknown }> {
  state: { error?: unknown } = {};
  static getDerivedStateFromError = (error: unknown) => ({ error });
  render() {
    if (!this.state.error) return this.props.children;
    return (
      <Empty title="This page cannot be shown">Its data is not as expected: {String(this.state.error)}</Empty>
    );
  }
}

interface Props {
  product: string;
  pages: Page[];
  /** Shown above every page. */
  notices?: ReactNode;
  status?: ReactNode;
  /** Carried from page to page. */
  kept?: Params;
}

const leftWith = new Map<string, Params>();

export function Shell({ product, pages, notices, status, kept }: Props) {
  const route = useRoute();
  const theme = useTheme();
  const help = useRef<HTMLDialogElement>(null);
  const main = useRef<HTMLElement>(null);
  const page = pages.find(({ id }) => id === route.page) ?? pages[0];
  const otherTheme = theme === "dark" ? "light" : "dark";
  const keys = [
    ...(pages.length > 1 ? [[`1 to ${pages.length}`, "Go to a page"]] : []),
    ["/", "Search, where a page can"],
    ["t", "Switch the theme"],
    ["?", "Show these keys"],
    ...(page.keys ?? []),
  ];

  useEffect(() => {
    document.title = `${page.title} · Pyre ${product}`;
    scrollTo(0, 0);
  }, [page.title, product]);

  useEffect(() => {
    const sticky = (page.sticky ?? []).map((name) => [name, route.params.get(name) ?? undefined]);
    leftWith.set(page.id, Object.fromEntries(sticky));
  }, [page.id, page.sticky, route]);
  const addressOf = (id: string) => linkTo(id, { ...(id === page.id ? {} : leftWith.get(id)), ...kept });

  useKeys((key) => {
    const numbered = pages[Number(key) - 1];
    if (numbered) location.hash = addressOf(numbered.id);
    else if (key === "t") toggleTheme();
    else if (key === "?") help.current?.showModal();
    else if (key === "/") main.current?.querySelector<HTMLElement>("input[type=search]")?.focus();
    else return false;
    return true;
  });

  return (
    <div className="shell">
      <button className="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <aside className="side">
        <div className="brand">
          <Icon name="flame" />
          <strong>Pyre</strong>
          <span>{product}</span>
        </div>
        <nav aria-label="Pages">
          {pages.map(({ id, title }) => (
            <a key={id} href={addressOf(id)} aria-current={id === page.id ? "page" : undefined}>
              <Icon name={id} />
              {title}
            </a>
          ))}
        </nav>
        <div className="side-end">
          <span className="side-status">{status}</span>
          <button
            className="plain"
            onClick={() => help.current?.showModal()}
            aria-label="Keys"
            title="Keys (?)"
          >
            <Icon name="keys" />
          </button>
          <button
            className="plain"
            onClick={toggleTheme}
            aria-label={`Use the ${otherTheme} theme`}
            title="Theme (t)"
          >
            <Icon name={otherTheme} />
          </button>
        </div>
      </aside>
      <main ref={main} tabIndex={-1}>
        <header className="page-head">
          <div>
            <h1>{page.title}</h1>
            <p className="muted">{page.about}</p>
          </div>
          {page.controls}
        </header>
        {notices}
        <Guard key={page.id}>{page.content}</Guard>
      </main>
      <dialog ref={help} aria-label="Keys">
        <h2>Keys</h2>
        <dl className="facts">
          {keys.map(([key, action]) => (
            <div key={key}>
              <dt>
                <kbd>{key}</kbd>
              </dt>
              <dd>{action}</dd>
            </div>
          ))}
        </dl>
        <button onClick={() => help.current?.close()}>Close</button>
      </dialog>
    </div>
  );
}
