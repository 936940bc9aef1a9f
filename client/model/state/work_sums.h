// The work of some tasks and the time that they took, with enough to tell how sure its rate is.
#pragma once

#include <algorithm>
#include <cstdint>

namespace divvy {

struct WorkSums {
    std::int64_t count = 0;
    double work = 0;
    double time = 0;
    double work_squares = 0;
    double time_squares = 0;
    double products = 0;

    static WorkSums of_task(double its_work, double its_time) {
        return {
            1, its_work, its_time, its_work * its_work, its_time * its_time, its_work * its_time};
    }

    void add(const WorkSums& more, int times = 1) {
        count += times * more.count;
        for (const auto sum : {&WorkSums::work, &WorkSums::time, &WorkSums::work_squares,
                               &WorkSums::time_squares, &WorkSums::products})
            this->*sum += times * more.*sum;
    }

    double rate() const { return time > 0 ? work / time : 0; }

    // The sum of the squares of how far each task's time is from what its work takes at that rate,
    // in parts of the mean time.
    double scatter() const {
        if (count < 2 || rate() <= 0) return 0;
        const double pace = 1 / rate();
        const double mean = time / static_cast<double>(count);
        return std::max(0.0, time_squares - 2 * pace * products + pace * pace * work_squares) /
               (mean * mean);
    }
};

}  // namespace divvy
