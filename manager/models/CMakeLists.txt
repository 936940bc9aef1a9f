add_library(manager_models STATIC
    app_form.cpp
    card_switch.cpp
    columns.cpp
    config_form.cpp
    curves.cpp
    draft.cpp
    form.cpp
    gpu_words.cpp
    patches.cpp
    pickers.cpp
    plain_text.cpp
    preferences_form.cpp
    properties.cpp
    quantities.cpp
    share_control.cpp
    sliders.cpp
    statuses.cpp
    table.cpp)
target_link_libraries(manager_models PUBLIC manager_connection Qt6::Gui)
