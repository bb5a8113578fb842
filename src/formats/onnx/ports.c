#include "formats/onnx/ports.h"

/* A message has room for about this many names. */
enum { NAMES_LISTED_MAX = 8 };

static const char *port_names(const Importer *importer, Onnx__Port *const *ports, size_t count) {
    const char *list = "";
    for (size_t i = 0; list && i < count && i < NAMES_LISTED_MAX; i++)
        list = arena_print(importer->scratch, "%s%s%.40s", list, i ? ", " : "",
                           ports[i]->name ? ports[i]->name : "");
    return list ? list : "";
}

planted_status choose_output(const Importer *importer, const Onnx__Graph *graph,
                             const char **name) {
    const char *wanted = importer->source->decoder_output;
    int number = wanted ? text_count_or_auto(wanted, (int)graph->n_outputs) : graph->n_outputs == 1;
    for (size_t i = 0; wanted && i < graph->n_outputs; i++)
        if (text_is(graph->outputs[i]->name, wanted)) number = (int)i + 1;
    *name = number > 0 ? graph->outputs[number - 1]->name : NULL;
    if (*name) return PLANTED_OK;
    return REFUSE(importer, "choose one of its %zu outputs with " OPTION("decoder-output") ": %s",
                  graph->n_outputs, port_names(importer, graph->outputs, graph->n_outputs));
}

planted_status port_shape(const Importer *importer, const Onnx__Port *port, Shape *shape) {
    const Onnx__Dimensions *declared =
        port->type && port->type->tensor ? port->type->tensor->shape : NULL;
    if (!declared || declared->n_axes > AXES_MAX)
        return REFUSE(importer, "the shape of the input '%s' is not declared", port->name);
    *shape = (Shape){.axes = (int)declared->n_axes};
    for (int axis = 0; axis < shape->axes; axis++)
        shape->extent[axis] = larger(0, declared->axes[axis]->extent);
    return PLANTED_OK;
}

planted_status find_fixed_inputs(const Importer *importer, const Onnx__Graph *graph,
                                 const char **values) {
    const char *given = importer->source->fixed_inputs;
    char *rest = given ? arena_print(importer->scratch, "%s", given) : NULL;
    TRY(arena_check(importer->scratch, importer->error));
    while (rest) {
        char *name = strsep(&rest, ";"), *sign = strrchr(name, '=');
        name += strspn(name, " ");
        if (sign) *sign = 0;
        size_t i = 0;
        while (i < graph->n_inputs && !text_is(graph->inputs[i]->name, name))
            i++;
        if (!sign || i == graph->n_inputs)
            return BAD_CALL(
                importer->error,
                OPTION("fixed-inputs") " takes NAME=NUMBERS, not '%.40s'; the inputs are %s", name,
                port_names(importer, graph->inputs, graph->n_inputs));
        values[i] = sign + 1;
    }
    return PLANTED_OK;
}

planted_status fixed_input(Importer *importer, const Onnx__Port *port, const char *values,
                           int64_t batch, Value *out) {
    Shape shape;
    int count = 0;
    TRY(port_shape(importer, port, &shape));
    char **words = text_split(importer->scratch, values, &count);
    TRY(arena_check(importer->scratch, importer->error));
    if (shape.extent[0] == importer->exported_batch) shape.extent[0] = 1;
    const int64_t rows = batch > 1 && shape.extent[0] == batch ? batch : 1;
    for (int axis = 0; axis < shape.axes; axis++)
        if (shape.extent[axis] == 0)
            shape.extent[axis] = axis > 0 && axis == shape.axes - 1 ? count : 1;
    const int type = port->type->tensor->type;
    TRY(new_constant(importer, shape, !is_real_type(type), out));
    const int64_t size = shape_size(&shape);
    if (count != 1 && count != size / rows)
        return BAD_CALL(importer->error, "the input '%s' takes %" PRId64 " numbers, not %d",
                        port->name, size / rows, count);
    for (int i = 0; i < count; i++) {
        const char *end = NULL;
        const double number = out->numbers[i] = text_number(words[i], &end);
        if (end == words[i] || *end || !isfinite(number) ||
            (out->integral && number != floor(number)))
            return BAD_CALL(importer->error, "the input '%s' takes %snumbers, not '%.40s'",
                            port->name, out->integral ? "whole " : "", words[i]);
    }
    for (int64_t i = count; i < size; i++)
        out->numbers[i] = out->numbers[i - count];
    return PLANTED_OK;
}
