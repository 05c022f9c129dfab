// form.mjs IMAGE URL: posts the image, prints the part "info" and saves the others as part-NAME.
import { readFileSync, writeFileSync } from "node:fs";

const response = await fetch(process.argv[3], { method: "POST", body: readFileSync(process.argv[2]) });
for (const [name, value] of await response.formData()) {
    const bytes = Buffer.from(typeof value === "string" ? value : await value.arrayBuffer());
    writeFileSync(name === "info" ? process.stdout.fd : `part-${name}`, bytes);
}
