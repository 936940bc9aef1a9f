// divvy-keeper: see host/keeper.h.
#include "host/keeper.h"
#include "wire/app_messages.h"

int main(int argc, char** argv) {
    return divvy::run_keeper({argv + 1, argv + argc}, divvy::to_app::quit);
}
