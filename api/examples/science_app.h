// An ordinary BOINC GPU app, which knows nothing of Divvy.
//
// Its input file "in" holds the number of a first round and a count of rounds. Its output file
// "out" gets one line for each round: the round's number, then its results. It checkpoints between
// rounds.
#pragma once

#include <functional>
#include <vector>

namespace science {

using ComputeRound = std::function<std::vector<double>(int round)>;

// `prepare` is called once BOINC has started. Any failure throws. Ends the process through BOINC.
int run_app(const std::function<ComputeRound()>& prepare);

}  // namespace science
