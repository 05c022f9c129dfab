/* Run by the build: writes what Kdenlive and Shotcut need to list one filter, with its units and
 * keyframes. The arguments are the paths of Kdenlive's XML, and of Shotcut's meta.qml and
 * controls.js, which shotcut.qml reads. */
#include "frei0r/filters.h"

#include <stdio.h>

static const struct filter filter = FILTER;

static double factor_of(const struct control *control)
{
    return *control->unit == '%' ? 100 : 1;
}

/* Kdenlive shows a slider's value times a factor, with no offset. */
static void write_kdenlive(FILE *file)
{
    fprintf(file,
            "<?xml version=\"1.0\"?>\n<effect tag=\"" SERVICE "\" id=\"" SERVICE "\">\n"
            "  <name>%s</name>\n  <description>%s</description>\n  <author>The blurd "
            "project</author>\n",
            filter.name, filter.help);
    for (int i = 0; i < control_count(&filter); i++) {
        const struct control *control = &filter.controls[i];
        double span = factor_of(control) * (control->high - control->low);
        fprintf(file,
                "  <parameter type=\"animated\" name=\"%s\" default=\"%g\" min=\"0\" max=\"%g\" "
                "factor=\"%g\" decimals=\"%d\" suffix=\" %s\">\n    <name>%s",
                control->key, usual_slider(control), span, span, control->is_integer ? 0 : 2,
                control->unit, control->label);
        if (control->low != 0)
            fprintf(file, ", above %g %s", control->low, control->unit);
        fputs("</name>\n  </parameter>\n", file);
    }
    fputs("</effect>\n", file);
}

static void write_shotcut_metadata(FILE *file)
{
    fprintf(
        file,
        "import QtQuick 2.0\nimport org.shotcut.qml 1.0\n\nMetadata {\n    type: Metadata.Filter\n"
        "    name: \"%s\"\n    mlt_service: \"" SERVICE "\"\n    qml: \"ui.qml\"\n"
        "    keyframes.allowAnimateIn: false\n    keyframes.allowAnimateOut: false\n"
        "    keyframes.parameters: [\n",
        filter.name);
    for (int i = 0; i < control_count(&filter); i++)
        fprintf(file,
                "        %sParameter { name: \"%s\"; property: \"%d\"; isCurve: true; minimum: 0; "
                "maximum: 1 }\n",
                i ? ", " : "", filter.controls[i].label, i);
    fputs("    ]\n}\n", file);
}

static void write_shotcut_controls(FILE *file)
{
    fputs("var all = [\n", file);
    for (const struct control *control = filter.controls;
         control < filter.controls + control_count(&filter); control++)
        fprintf(file,
                "    {label: \"%s\", unit: \"%s\", low: %g, high: %g, usual: %g, decimals: %d},\n",
                control->label, control->unit, factor_of(control) * control->low,
                factor_of(control) * control->high, factor_of(control) * control->usual,
                control->is_integer ? 0 : 2);
    fputs("];\n", file);
}

int main(int argc, char **argv)
{
    void (*const writers[])(FILE * file) = {write_kdenlive, write_shotcut_metadata,
                                            write_shotcut_controls};
    for (int i = 0; i < 3; i++) {
        FILE *file = argc == 4 ? fopen(argv[i + 1], "w") : NULL;
        if (file)
            writers[i](file);
        if (!file || fclose(file) != 0) {
            perror("cannot write a description");
            return 1;
        }
    }
    return 0;
}
