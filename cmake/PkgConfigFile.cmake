# Installs NAME.pc. Its paths follow its own place, so `cmake --install --prefix` may choose any.
include(GNUInstallDirs)

function(divvy_pkg_config name component description libraries requires)
    set(folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
    file(RELATIVE_PATH headers ${folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    file(CONFIGURE OUTPUT ${name}.pc @ONLY CONTENT [[
Name: @name@
Description: @description@
Version: @PROJECT_VERSION@
Requires: @requires@
Cflags: -I${pcfiledir}/@headers@
Libs: -L${pcfiledir}/.. @libraries@
]])
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT ${component})
endfunction()
