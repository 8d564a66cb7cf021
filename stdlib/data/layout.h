// Finds how a table lies in its text, from the first rows: the separator, the titles and the header.
// Where two readings are both likely it throws a Refusal that names the option which settles it.
#pragma once

#include "stdlib/data/rows.h"
#include "stdlib/data/table_options.h"
#include "stdlib/data/table_text.h"

namespace ash::data {

struct Layout {
    Block head; // the start of the text, in which these rows lie
    Dialect dialect;
    std::vector<Row> header;        // most often one row
    std::vector<std::string> names; // one for each of its cells, and perhaps empty
    std::vector<Row> firstRows;     // of the data
    size_t start;                   // of the data, in the text
};

// The head lies in the buffer.
Layout findLayout(const TableText& text, std::string& buffer, const TableOptions& options, Purpose purpose);

// From the text's first block. Throws a ShortHead if a longer one might give another answer.
Layout layoutIn(const Block& head, const TableOptions& options, Purpose purpose);
struct ShortHead {};

// A line such as "# made by ...", which "#N/A" and a column named "#" are not.
bool isComment(const Row& row);

} // namespace ash::data
