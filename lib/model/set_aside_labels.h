// A thread that runs another's task sets its own labels from jstk.jar aside. jstk does not write to the heap,
// so it puts a note for each of them among the texts that come before. decode_labels obeys those notes.
#pragma once

#include "model/labels.h"

namespace jstk {

// Each note hides the next label that equals one of these.
std::string notes_to_set_aside(std::string_view texts);
// As if `later` were at the end of the texts.
Labels decode_labels(std::string_view texts, const Labels& later);

}  // namespace jstk
