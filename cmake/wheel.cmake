# What a Python package holds beside its modules.
install(PROGRAMS $<TARGET_FILE:planted_shared> DESTINATION planted RENAME libplanted.so)
install(TARGETS planted_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})

# These two are compiled in. scripts/add_licences.py adds the licences of a wheel's shared libraries.
foreach(package libopenblas-pthread-dev librandom123-dev)
  get_filename_component(licence /usr/share/doc/${package}/copyright REALPATH)
  install(FILES ${licence} DESTINATION ${SKBUILD_METADATA_DIR}/licenses RENAME ${package} OPTIONAL)
endforeach()
