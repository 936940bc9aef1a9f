// Turns a task's exit status and error output into a cause and a cure.
#pragma once

#include <string>

#include "model/state/finished_task.h"

namespace divvy {

struct FoundCause {
    std::string code;     // empty for a success
    std::string subject;  // from the error output, such as a library's name
};

FoundCause cause_of(const FinishedTask& task);

Diagnosis diagnosis_of(const FoundCause& cause);

}  // namespace divvy
