#include "daemon/monitor/sensor_helper.h"

#include "daemon/core/clock.h"
#include "state/rules/backoff.h"

namespace divvy {
namespace {

constexpr Seconds time_to_answer{2.5};
constexpr Seconds longest_silence{30};
constexpr std::size_t longest_output = 1 << 22;

}  // namespace

void SensorHelper::keep_running() {
    const Seconds now = steady_clock();
    if (process_ && now - heard_at_ > longest_silence) give_up();
    if (process_ || now < next_start_) return;
    Result<ChildProcess> started = ChildProcess::start(launch_);
    if (!started) return give_up();
    process_.emplace(std::move(*started));
    watch_.emplace(loop_, process_->socket(), Readiness::readable, [this] { hear(); });
    heard_at_ = now;
}

void SensorHelper::ask(const SensorRequest& request) {
    keep_running();
    if (process_ && !std::exchange(is_asked_, true)) process_->send(write_sensor_request(request));
}

void SensorHelper::stop() {
    watch_.reset();
    if (process_) process_->dismiss();
    process_.reset();
    output_.clear();
    is_asked_ = false;
}

bool SensorHelper::is_overdue() const {
    return !process_ || steady_clock() - heard_at_ > time_to_answer;
}

void SensorHelper::hear() {
    const std::optional<std::string> more = process_->receive();
    if (!more || output_.size() > longest_output) return give_up();
    output_ += *more;
    const std::vector<SensorSample> samples = take_sensor_samples(output_);
    if (samples.empty()) return;
    heard_at_ = steady_clock();
    failures_ = 0;
    is_asked_ = false;
    on_sample_(samples.back());
}

// One that is stuck in a driver may never end, so they must not pile up.
void SensorHelper::give_up() {
    stop();
    next_start_ =
        steady_clock() + doubling_backoff(Seconds{1}, std::chrono::hours{1}, ++failures_, 1);
}

}  // namespace divvy
