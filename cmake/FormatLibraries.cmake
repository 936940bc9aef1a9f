# What client/model and client/wire need. Besides Qt, the manager needs no more.

find_package(fmt REQUIRED)
find_package(tl-expected REQUIRED)
find_package(pugixml REQUIRED)
if(NOT WIN32)
    find_package(OpenSSL 3 REQUIRED)
endif()
