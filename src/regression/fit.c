/* The table job. */
#include "regression/regression.h"
#include "regression/online/streamed_table.h"
#include "regression/online/table_sgd.h"

#define FITTED_LINKS .needs = "method", .among = "auto|sir|save|phd"

static const OptionSpec specs[] = {
    {TEXT_OPTION("target", "NAME", NULL, "The column to explain (required)")},
    {TEXT_OPTION("columns", "LIST", NULL,
                 "The columns to use, separated by commas (default: all others)")},
    {TEXT_OPTION("ignore", "LIST", NULL, "Columns to leave out")},
    {TEXT_OPTION("link", "LINK", NULL, "A known link (default: a fitted spline): " LINK_NAMES)},
    {CHOICE_OPTION(
        "method", "auto|sir|save|phd|sgd", "auto",
        "auto fits direction and link together; sgd is spherical SGD on --link exactly as given")},
    {CHOICE_OPTION("family", "auto|" FAMILY_NAMES, "auto",
                   "The likelihood; auto is binomial for a 0/1 target, and gaussian otherwise"),
     FITTED_LINKS},
    {SWITCH_OPTION("screen", "true", "Leave out rows with a cell that looks like a typing error"),
     FITTED_LINKS},
    {NUMBER_OPTION("step", POSITIVE, 1e30, NULL,
                   "The first step of sgd (default: an eighth of the critical step)"),
     .needs = "method", .among = "sgd"},
    {SEED_OPTION},
    {THREADS_OPTION},
};
static const OptionTable table = {"index", specs, COUNT_OF(specs)};

planted_options *planted_index_options_create(void) {
    return options_create(&table);
}

static planted_status fit(const Job *job, const planted_table *data, planted_model *model) {
    const char *link = planted_options_get(job->options, "link");
    const bool by_sgd = option_is(job->options, "method", "sgd");
    Design design;
    if (by_sgd && !link) return BAD_CALL(job->error, "--method sgd needs --link");
    result_text(job->result, "method", planted_options_get(job->options, "method"));
    if (by_sgd) TRY(sample_if_streamed(job, data, &data));
    TRY(design_build(job, data, &design));
    if (link) TRY(model_set_link(model, link, design.width, job->error));
    return by_sgd ? table_sgd(job, &design, model) : regress(job, &design, model);
}

planted_status planted_index_fit(const planted_table *data, const planted_options *options,
                                 planted_model **model, planted_result **result,
                                 planted_error *error) {
    Job job;
    planted_model *made = handle_create(sizeof *made);
    planted_status status = job_begin(&job, &table, options, result, error);
    if (status == PLANTED_OK) status = made ? fit(&job, data, made) : NO_MEMORY(error);
    return model_hand_over(job_end(&job, status), made, model);
}
