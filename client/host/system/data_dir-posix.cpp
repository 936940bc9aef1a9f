#include "host/system/data_dir.h"

namespace divvy {

std::filesystem::path usual_data_dir() {
    return ".";
}

}  // namespace divvy
