// Runs the grammar in the engine that VS Code uses, and the problem matcher on what ashvm really prints.
// ASHVM is the path of the program.
const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");
const { contributes } = require("./package.json");

const root = path.join(__dirname, "../../..");

/** @type {Promise<textmate.IGrammar | null>} */
const grammar = new textmate.Registry({
  onigLib: oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => ({
    createOnigScanner: oniguruma.createOnigScanner,
    createOnigString: oniguruma.createOnigString,
  })),
  loadGrammar: async () => require(contributes.grammars[0].path),
}).loadGrammar(contributes.grammars[0].scopeName);

/**
 * Each token but space, as its text and its innermost scope.
 * @param {string} source
 * @returns {Promise<[string, string][]>}
 */
async function tokensOf(source) {
  const engine = await grammar;
  let state = textmate.INITIAL;
  return source.split(/\r?\n/).flatMap((line) => {
    const { tokens, ruleStack } = engine.tokenizeLine(line, state);
    state = ruleStack;
    return tokens
      .map((token) => [line.slice(token.startIndex, token.endIndex).trim(), token.scopes.at(-1).replace(/\.ash$/, "")])
      .filter(([text]) => text !== "");
  });
}

/**
 * @param {string} source
 * @param {Record<string, string>} expected the scope of the last token with each text
 */
async function checkScopes(source, expected) {
  const found = new Map(await tokensOf(source));
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((text) => [text, found.get(text)])), expected);
}

test("every keyword of the lexer is one, but not as a field or inside a name", async () => {
  const header = fs.readFileSync(path.join(root, "compiler/syntax/token.h"), "utf8");
  const keywords = header.match(/kKeywords\[\] = \{([^}]*)\}/)[1].match(/\w+/g);
  assert.ok(keywords.length >= 20);
  for (const word of keywords) {
    assert.match((await tokensOf(word))[0][1], /^(keyword|storage|constant)\./, word);
    await checkScopes(`a.${word} + ${word}_2`, { [word]: "variable.other.property", [`${word}_2`]: "variable.other" });
  }
});

test("functions, calls and imports", async () => {
  await checkScopes("@import <./a//b.ash> as geo; // why\nforge area(w, /* c */ h) { given (x) { geo.f(len(y)); } }", {
    "<./a//b.ash>": "string.quoted.other.path",
    as: "keyword.control.import",
    "// why": "comment.line.double-slash",
    area: "entity.name.function",
    h: "variable.parameter",
    given: "keyword.control",
    f: "entity.name.function.call",
    len: "entity.name.function.call",
  });
  await checkScopes("local as = forge(x) { yield a <b> c; };", {
    as: "variable.other",
    x: "variable.parameter",
    b: "variable.other",
  });
});

test("numbers are whole tokens", async () => {
  const numbers = ["12", "1.5", "2e3", "1.5E-3", "0xFF_0a", "1_000.0_1"];
  assert.deepEqual(
    await tokensOf(numbers.join(" ") + " x1"),
    [...numbers.map((text) => [text, "constant.numeric"]), ["x1", "variable.other"]],
  );
});

test("strings and block comments span lines, and hide each other", async () => {
  await checkScopes('#!/usr/bin/env ashvm\n"a // b \\" \nstill\\\\" out /* " /* \nsay */ after', {
    "#!/usr/bin/env ashvm": "comment.line.shebang",
    "a // b": "string.quoted.double",
    '\\"': "constant.character.escape",
    still: "string.quoted.double",
    out: "variable.other",
    say: "comment.block",
    after: "variable.other",
  });
});

test("in real programs, only brackets have no scope, and nothing is left open", async () => {
  for (const folder of ["examples", "tests/bench/programs"]) {
    const names = fs.readdirSync(path.join(root, folder)).filter((name) => name.endsWith(".ash"));
    assert.ok(names.length > 0);
    for (const name of names) {
      const tokens = await tokensOf(fs.readFileSync(path.join(root, folder, name), "utf8") + "\nyes");
      assert.deepEqual(tokens.filter(([text, scope]) => scope === "source" && /[^()[\]{}\s]/.test(text)), [], name);
      assert.deepEqual(tokens.at(-1), ["yes", "constant.language"], name);
    }
  }
});

test("the problem matcher finds the errors of ashvm --check", (context) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "ash-test-"));
  context.after(() => fs.rmSync(folder, { recursive: true }));
  const files = {
    "my model: 2.ash": 'say 1;\nsay "é" + missing;',
    "fine.ash": "say 1;",
    "stale.ash": "local n = 1;\nlocal f = forge() { yield n; };\nn = 2;\nsay f();",
  };
  for (const [name, source] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), source);
  const { stderr } = spawnSync(process.env.ASHVM, ["--check", ...Object.keys(files)], { cwd: folder, encoding: "utf8" });

  const [first, second] = contributes.problemMatchers[0].pattern;
  const lines = stderr.split("\n");
  const problems = lines.flatMap((line, i) => {
    const what = line.match(first.regexp);
    const where = what && lines[i + 1].match(second.regexp);
    return where
      ? [[what[first.severity], where[second.file], where[second.line], where[second.column], what[first.message]]]
      : [];
  });
  assert.deepEqual(problems[0], ["error", "my model: 2.ash", "2", "11", "undefined variable: missing"]);
  assert.deepEqual(problems.slice(1).map((problem) => problem.slice(0, 2)), [["error", "stale.ash"]]);
});

test("the language's configuration is there", () => {
  assert.equal(require(contributes.languages[0].configuration).comments.lineComment, "//");
});
