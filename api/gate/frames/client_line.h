// A renderer's connection to a client, which lends it an entry of the frame page. The client may
// start after the renderer, or be restarted under it. Nothing here waits for it.
#pragma once

#include <cstddef>

#include "gate/frame_page.h"

namespace divvy::gate {

class ClientLine {
public:
    // Calls the client, takes its invitation, or notices that it has gone.
    void attend();

    bool awaits_page() const { return connection_ >= 0 && page_ == nullptr; }
    // Null unless a client is there.
    FramePage* page() const { return page_; }
    Renderer& entry() const { return page_->renderers[index_]; }

private:
    void hang_up();

    int connection_ = -1;
    FramePage* page_ = nullptr;
    std::size_t index_ = 0;
};

}  // namespace divvy::gate
