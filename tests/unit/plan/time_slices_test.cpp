// The simulated GPU against what an NVIDIA H200 did with processes that share it.
#include "../support/drivers/time_slices.h"

#include <gtest/gtest.h>

#include <memory>
#include <vector>

namespace simulated {
namespace {

constexpr Nanoseconds one_ms = 1'000'000;

struct Desktop {
    double frames_per_second;
    double p99_ms;
    double tasks_rate;
};

// The tasks always have work pending. A frame is drawn and then presented, and one that ends late
// waits for the next tick.
Desktop render_beside(int task_count, Nanoseconds frame) {
    constexpr Nanoseconds seconds = 20;
    constexpr Nanoseconds length = seconds * 1000 * one_ms;
    constexpr Nanoseconds period = 1000 * one_ms / 60;
    const auto gpu = std::make_unique<TimeSlices>();
    gpu->advance(1);
    std::vector<int> tasks(task_count);
    for (int& task : tasks) gpu->submit(task = gpu->open(compute_slice), length);
    const int renderer = gpu->open(graphics_slice);

    std::vector<Nanoseconds> frames;
    Nanoseconds now = period;
    for (; now < length; now += period - now % period) {
        const Nanoseconds began = now;
        for (const Nanoseconds work : {frame, Nanoseconds{10'000}}) {
            gpu->advance(now += 20'000);
            const Nanoseconds end = gpu->submit(renderer, work);
            while (gpu->channel(renderer).done < end) gpu->advance(now += 10'000);
        }
        frames.push_back(now - began);
    }
    std::ranges::sort(frames);
    Nanoseconds done = 0;
    for (const int task : tasks) done += gpu->channel(task).done;
    return {static_cast<double>(frames.size()) / seconds,
            static_cast<double>(frames[frames.size() * 99 / 100]) / one_ms,
            static_cast<double>(done) / static_cast<double>(now)};
}

TEST(SimulatedGpu, CostsARendererWhatARealCardDoes) {
    struct Row {
        int tasks;
        int frame_ms;
        Desktop measured;
    };
    for (const auto& [tasks, frame_ms, measured] :
         {Row{1, 4, {60, 8.7, 0.72}}, Row{1, 10, {60, 14.8, 0.35}}, Row{3, 4, {46, 18.6, 0.72}},
          Row{3, 10, {33, 22.8, 0.59}}}) {
        const Desktop got = render_beside(tasks, frame_ms * one_ms);
        std::printf("%d tasks, %d ms frames: %.0f fps, p99 %.1f ms, rate %.0f%%\n", tasks, frame_ms,
                    got.frames_per_second, got.p99_ms, 100 * got.tasks_rate);
        EXPECT_NEAR(got.frames_per_second, measured.frames_per_second, 5);
        EXPECT_NEAR(got.p99_ms, measured.p99_ms, 1.5);
        EXPECT_NEAR(got.tasks_rate, measured.tasks_rate, 0.05);
    }
}

// An app that waits for each kernel, and then works on the CPU.
struct App {
    Nanoseconds kernel;
    Nanoseconds gap;
    int channel = 0;
    Nanoseconds next_launch = 0;
    double kernels_per_second = 0;
};

std::vector<App> run_together(std::vector<App> apps) {
    const auto gpu = std::make_unique<TimeSlices>();
    gpu->advance(1);
    for (App& app : apps) app.channel = gpu->open(compute_slice);
    for (Nanoseconds now = one_ms; now < 1000 * one_ms; now += 2000) {
        gpu->advance(now);
        for (App& app : apps) {
            const Channel& channel = gpu->channel(app.channel);
            if (channel.done < channel.submitted) app.next_launch = now + app.gap;
            if (now < app.next_launch) continue;
            gpu->submit(app.channel, app.kernel);
            ++app.kernels_per_second;
        }
    }
    return apps;
}

// The gaps are those that give each app its rate alone on the real card.
TEST(SimulatedGpu, GainsFromABatchAndStarvesALaunchHeavyAppAsARealCardDoes) {
    const App heavy{100'000, 158'000};
    const App slow{20 * one_ms, 6'900'000};
    const std::vector<App> mixed = run_together({heavy, slow});
    const double three_heavy = 3 * run_together({heavy, heavy, heavy})[0].kernels_per_second;
    const double two_slow = 2 * run_together({slow, slow})[0].kernels_per_second;
    std::printf("three launch-heavy %.0f, two long-kernel %.0f, mixed %.0f and %.0f\n", three_heavy,
                two_slow, mixed[0].kernels_per_second, mixed[1].kernels_per_second);

    EXPECT_NEAR(three_heavy, 5444, 100);
    EXPECT_NEAR(two_slow, 38.4, 8);
    EXPECT_NEAR(mixed[0].kernels_per_second, 935, 300);
    EXPECT_NEAR(mixed[1].kernels_per_second, 32.2, 2);
}

TEST(SimulatedGpu, InterruptsALongKernelForAnotherProcess) {
    const auto gpu = std::make_unique<TimeSlices>();
    gpu->advance(one_ms);
    const int slow = gpu->open(compute_slice);
    const int quick = gpu->open(compute_slice);
    gpu->submit(slow, 150 * one_ms);
    gpu->advance(2 * one_ms);
    gpu->submit(quick, one_ms);
    gpu->advance(1000 * one_ms);

    EXPECT_EQ(gpu->channel(slow).start_of(0), one_ms);
    EXPECT_EQ(gpu->channel(quick).start_of(0), one_ms + compute_slice + switch_by_preemption);
    EXPECT_EQ(gpu->channel(slow).end_of(150 * one_ms),
              152 * one_ms + switch_by_preemption + switch_when_idle);
}

}  // namespace
}  // namespace simulated
