// The same request for other clients. Each runs in the folder that holds the files.
import { filesOf, stepText } from "./chain.js";
import { fieldsOf } from "./server.js";

/** @typedef {{chain: import("./chain.js").Chain, input: string, output: string, format: string, source?: string}} Request
 *     `source` is where to fetch an input that the user lacks. */

/** @param {string} word */
function shell(word) {
    return /^[\w./:=,%@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** A file's name as a path that no program takes for an option, an effect or its standard input. @param {string} name */
function path(name) {
    return /^[\w.]+$/.test(name) ? name : `./${name}`;
}

/** @param {Request} request */
function fetching({ source }) {
    return source ? `curl -fsSO ${shell(source)} &&\n` : "";
}

/** @param {Request} request */
function effectsOf({ chain }) {
    return chain.steps.map((step) => stepText(step, (key, value) => (key.type === "image" ? path(value) : value)));
}

/** @param {Request} request */
function blurctl(request) {
    const { chain, input, output, format } = request;
    const options = [...(chain.linear ? ["--linear"] : []), ...(chain.animated ? ["--animated"] : []), ...(chain.edge === "clamp" ? [] : ["--edge", chain.edge]), "--format", format];
    return fetching(request) + ["blurctl", "apply", ...options, path(input), path(output), ...effectsOf(request)].map(shell).join(" ");
}

/** @param {Request} request */
function curl(request) {
    const { chain, input, output, format } = request;
    const part = (/** @type {string} */ name, /** @type {string} */ file) => `-F ${shell(`${name}=@"${path(file).replace(/["\\]/g, "\\$&")}";filename=picture`)}`;
    return fetching(request) + [
        `curl --fail-with-body -o ${shell(path(output).replace(/#(?=\d)/g, "_"))} ${shell(new URL("v1/render", location.href).href)}`,
        part("image", input),
        ...filesOf(chain.steps).map((name, index) => part(`file${index}`, name)),
        ...fieldsOf(chain, format).map((field) => `--form-string ${shell(field.join("="))}`),
    ].join(" \\\n    ");
}

/** @param {Request} request */
function python(request) {
    const { chain, input, output, format } = request;
    const text = (/** @type {string} */ value) => JSON.stringify(value);
    const effects = chain.steps.map(({ effect, values }) => {
        const keys = effect.parameters.filter((key) => values[key.name]?.length).map((key) => {
            const list = values[key.name].map((value) => (key.max !== undefined && /^-?(0|[1-9]\d*)(\.\d+)?$/.test(value) ? value : text(value)));
            return `${key.name.replaceAll("-", "_").replace(/^from$/, "from_")}=${list.length > 1 ? `[${list.join(", ")}]` : list[0]}`;
        });
        return `blurd.${effect.name}(${keys.join(", ")})`;
    });
    const options = [...(chain.linear ? ["linear=True"] : []), ...(chain.animated ? ["animated=True"] : []), ...(chain.edge === "clamp" ? [] : [`edge=${text(chain.edge)}`])];
    const lines = [text(input), ...effects, ...options, `format=${text(format)}`, `out=${text(output)}`];
    const start = request.source ? `import urllib.request\nimport blurd\n\nurllib.request.urlretrieve(${text(request.source)}, ${text(input)})` : "import blurd\n";
    return `${start}\nblurd.apply(\n${lines.map((line) => `    ${line},\n`).join("")})`;
}

/** @param {string} value */
function cString(value) {
    return `"${value.replace(/["\\?]/g, "\\$&").replace(/[^ -\u{10ffff}]/gu, (control) => `\\${control.charCodeAt(0).toString(8).padStart(3, "0")}`)}"`;
}

/** @param {Request} request */
function c(request) {
    const { chain, input, output, format } = request;
    const [name] = format.split(":", 1);
    return `/* ${fetching(request).replace("\n", "\n   ")}cc blur.c $(pkg-config --cflags --libs blurd) -o blur && ./blur */
#include <blurd.h>
#include <stdio.h>
#include <stdlib.h>

static struct blurd_error error;

static void check(bool done, const char *why)
{
    if (!done) {
        fprintf(stderr, "%s\\n", why);
        exit(1);
    }
}

static struct blurd_buffer *load(void *blurd, const char *path, struct blurd_error *cause)
{
    FILE *file = fopen(path, "rb");
    check(file, "cannot read a file");
    struct blurd_buffer *buffer = blurd_buffer_import_file(blurd, fileno(file), cause);
    fclose(file);
    return buffer;
}

int main(void)
{
    struct blurd_options options = {.size = sizeof options, .daemon = BLURD_DAEMON_ANY};
    struct blurd *blurd = blurd_connect(&options, &error);
    struct blurd_chain *chain = blurd_chain_create(&error);
    check(blurd && chain, error.message);
${effectsOf(request).map((effect) => `    check(blurd_chain_append(chain, ${cString(effect)}, &error), error.message);\n`).join("")}\
    check(blurd_chain_load_images(chain, blurd, load, blurd, &error), error.message);
    blurd_chain_set_linear(chain, ${chain.linear});
    blurd_chain_set_edge(chain, BLURD_EDGE_${chain.edge.toUpperCase().replace(/\W/g, "")});

    struct blurd_request request = {
        .size = sizeof request,
        .chain = chain,
        .input = load(blurd, ${cString(input)}, &error),
        .format = BLURD_FORMAT_${name.toUpperCase()},
        .options = ${cString(format.slice(name.length + 1))},${chain.animated ? "\n        .animated = true," : ""}
    };
    struct blurd_buffer *result = request.input ? blurd_run(blurd, &request, &error) : NULL;
    check(result, error.message);
    FILE *file = fopen(${cString(output)}, "wb");
    check(file && fwrite(blurd_buffer_data(result), blurd_buffer_size(result), 1, file) && !fclose(file),
          "cannot write the result");
    blurd_disconnect(blurd);
    return 0;
}`;
}

/** @type {Record<string, (request: Request) => string>} */
export const snippets = { blurctl, curl, Python: python, C: c };
