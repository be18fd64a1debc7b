/* One page that needs nothing else: report.html, with the analysis in it as JSON. */
#include "report.h"

#include "files.h"
#include "json.h"
#include "options.h"

#include <stdlib.h>
#include <string.h>

static const unsigned char page[] = {
#include "report_html.inc"
};

static json_t *describe_figures(const cli_report *report)
{
    static const char *const names[] = {"instructions",   "used_vgprs",    "used_sgprs",
                                        "waves_per_simd", "code_size",     "lds_bytes",
                                        "latency",        "inv_throughput"};
    json_t *list = json_array();
    for (size_t i = 0; i < CLI_COUNT_OF(names); i++) {
        const wavec_statistic *s = cli_find_statistic(&report->statistics, names[i]);
        if (s)
            json_array_append_new(list, json_pack("{ss ss sI}", "title", s->title, "description",
                                                  s->description, "value", (json_int_t)s->value));
    }
    return list;
}

static json_t *describe_verdict(const cli_report *report)
{
    cli_bytes text;
    FILE *out = cli_open_memory(&text);
    cli_print_verdict(out, report);
    const wavec_shader *shader = report->analysis->shader;
    for (uint32_t i = 0; shader && i < shader->warning_count; i++)
        fprintf(out, "Warning: %s.\n", shader->warnings[i].message);
    cli_close_memory(out);
    json_t *verdict = cli_json_text(text.data);
    free(text.data);
    return verdict;
}

static json_t *describe_units(const wavec_analysis *a)
{
    json_t *list = json_array();
    for (const wavec_unit_load *unit = a->units; unit < a->units + a->unit_count; unit++)
        json_array_append_new(
            list, json_pack("{ss sf}", "name", unit->name, "cycles", unit->busy_cycles));
    return list;
}

static json_t *describe_sources(const cli_report *report)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < report->source_count; i++) {
        const wavec_source *source = &report->sources[i];
        json_array_append_new(list,
                              json_pack("{so so}", "name", cli_json_text(source->name), "text",
                                        cli_json_text(source->text ? source->text : "")));
    }
    return list;
}

static json_t *describe_blocks(const wavec_analysis *a)
{
    json_t *list = json_array();
    for (const wavec_analyzed_block *b = a->blocks; b < a->blocks + a->block_count; b++) {
        json_t *successors = json_array();
        for (uint32_t i = 0; i < b->successor_count; i++)
            json_array_append_new(successors, json_integer(b->successors[i]));
        json_array_append_new(list, json_pack("[iiio]", b->first_instruction, b->instruction_count,
                                              b->loop_depth, successors));
    }
    return list;
}

static json_t *describe_instructions(const wavec_analysis *a)
{
    json_t *list = json_array();
    for (uint32_t index = 0; index < a->instruction_count; index++) {
        const wavec_analyzed_instruction *i = &a->instructions[index];
        json_array_append_new(list, json_pack("[siifiiisii]", i->text, i->source, i->line,
                                              i->weight, i->cycle, i->cycles, i->stall,
                                              i->stall_cause, i->live_vgprs, i->live_sgprs));
    }
    return list;
}

static char *describe(const cli_report *report)
{
    const wavec_analysis *a = report->analysis;
    json_t *all = json_object();
    json_object_set_new(all, "title",
                        cli_json_text(a->kernel ? a->kernel : report->statistics.file));
    json_object_set_new(all, "target", json_string(cli_target_name(a->target)));
    json_object_set_new(all, "wave_size", json_integer(a->wave_size));
    json_object_set_new(all, "figures", describe_figures(report));
    json_object_set_new(all, "verdict", describe_verdict(report));
    json_object_set_new(all, "units", describe_units(a));
    json_object_set_new(all, "sources", describe_sources(report));
    json_object_set_new(all, "blocks", describe_blocks(a));
    json_object_set_new(all, "instructions", describe_instructions(a));
    char *text = json_dumps(all, JSON_COMPACT | JSON_REAL_PRECISION(6));
    json_decref(all);
    if (!text)
        cli_fail(CLI_BAD_INPUT, "out of memory");
    return text;
}

void cli_print_html(FILE *out, const cli_report *report)
{
    static const char marker[] = "@DATA@";
    const char *start = (const char *)page, *gap = strstr(start, marker);
    fwrite(start, 1, (size_t)(gap - start), out);

    /* Without a '<', no name or source text can end the script that holds it. */
    char *data = describe(report);
    for (const char *c = data; *c; c++) {
        if (*c == '<')
            fputs("\\u003c", out);
        else
            fputc(*c, out);
    }
    free(data);
    fputs(gap + strlen(marker), out);
}
