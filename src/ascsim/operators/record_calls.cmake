# Runs an operator's CMake files as a script. CMake itself evaluates variables, conditions, loops, functions and
# includes. Every command that would build, write or start something is only recorded, in _ascsim_record.
cmake_minimum_required(VERSION 3.19)
string(ASCII 30 _ascsim_end_of_call)
string(ASCII 31 _ascsim_end_of_word)
set(_ascsim_evaluated
    if elseif else endif foreach endforeach while endwhile break continue return block endblock function endfunction
    macro endmacro set unset list string math option message separate_arguments get_filename_component cmake_path
    cmake_parse_arguments cmake_policy include_guard cmake_language file include add_subdirectory execute_process)

function(_ascsim_note)
  string(JOIN "${_ascsim_end_of_word}" call "${CMAKE_CURRENT_SOURCE_DIR}" ${ARGV})
  _file(APPEND "${_ascsim_record}" "${call}${_ascsim_end_of_call}")
endfunction()

function(_ascsim_record_command name)
  cmake_language(EVAL CODE "function(${name})\n_ascsim_note(${name} \${ARGV})\nendfunction()")
endfunction()

# A function of the project's own takes the place of its recorder when it is defined.
function(_ascsim_record_commands_of path)
  _file(READ "${path}" text)
  string(REGEX MATCHALL "[A-Za-z][A-Za-z0-9_]*[ \t]*[(]" names "${text}")
  string(REGEX REPLACE "[ \t(]" "" names "${names}")
  string(TOLOWER "${names}" names)
  foreach(name IN LISTS names)
    if(NOT name IN_LIST _ascsim_evaluated AND NOT DEFINED CACHE{_ascsim_knows_${name}})
      set(_ascsim_knows_${name} ON CACHE INTERNAL "")
      _ascsim_record_command(${name})
    endif()
  endforeach()
endfunction()

macro(_ascsim_read path)
  _ascsim_record_commands_of("${path}")
  _include("${path}")
  # Projects carry their own copies of these, which would only write the options to a file.
  foreach(_ascsim_name IN LISTS _ascsim_always_recorded)
    _ascsim_record_command(${_ascsim_name})
  endforeach()
endmacro()

function(_ascsim_read_folder folder)
  if(EXISTS "${folder}/CMakeLists.txt" AND NOT DEFINED "CACHE{_ascsim_has_read ${folder}}")
    set("_ascsim_has_read ${folder}" ON CACHE INTERNAL "")
    set(CMAKE_CURRENT_SOURCE_DIR "${folder}")
    _ascsim_read("${folder}/CMakeLists.txt")
    _ascsim_note(vendor_name ${vendor_name})
    # A part that its project does not name still belongs to the operator.
    if(folder STREQUAL CMAKE_SOURCE_DIR)
      _ascsim_read_parts()
    endif()
  endif()
endfunction()

macro(_ascsim_read_parts)
  _ascsim_read_folder("${CMAKE_SOURCE_DIR}/op_host")
  _ascsim_read_folder("${CMAKE_SOURCE_DIR}/op_kernel")
endmacro()

macro(add_subdirectory folder)
  get_filename_component(_ascsim_folder "${folder}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  _file(RELATIVE_PATH _ascsim_part "${CMAKE_SOURCE_DIR}" "${_ascsim_folder}")
  if(_ascsim_part MATCHES "^op_(host|kernel)(/|$)" AND NOT _ascsim_part MATCHES "/tests?(/|$)")
    _ascsim_read_folder("${_ascsim_folder}")
  endif()
endmacro()

# CMake's own modules and the toolkit's only give commands.
macro(include path)
  get_filename_component(_ascsim_path "${path}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  if(EXISTS "${_ascsim_path}" AND NOT IS_DIRECTORY "${_ascsim_path}" AND NOT _ascsim_path MATCHES "/tikcpp/")
    _ascsim_read("${_ascsim_path}")
  endif()
endmacro()

# A script takes relative paths from where it was started, and a project from its own folder.
function(file _ascsim_verb)
  set(_ascsim_words ${ARGN})
  if(_ascsim_verb MATCHES "^(GLOB|GLOB_RECURSE|RELATIVE_PATH)$")
    list(REMOVE_ITEM _ascsim_words CONFIGURE_DEPENDS)
    list(TRANSFORM _ascsim_words PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" REGEX "^([^/].*)?[*?.]")
    set(_ascsim_result "${ARGV1}")
  elseif(_ascsim_verb MATCHES "^(READ|STRINGS|SIZE|REAL_PATH|TO_CMAKE_PATH|TO_NATIVE_PATH)$")
    if(NOT _ascsim_verb MATCHES "^TO_" AND NOT IS_ABSOLUTE "${ARGV1}")
      list(TRANSFORM _ascsim_words PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" AT 0)
    endif()
    set(_ascsim_result "${ARGV2}")
  else()
    return()
  endif()
  _file(${_ascsim_verb} ${_ascsim_words})
  set(${_ascsim_result} "${${_ascsim_result}}" PARENT_SCOPE)
endfunction()

function(get_filename_component _ascsim_result _ascsim_path _ascsim_mode)
  if(_ascsim_mode MATCHES "^(ABSOLUTE|REALPATH)$" AND NOT BASE_DIR IN_LIST ARGN)
    set(ARGN BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  endif()
  _get_filename_component(_ascsim_value "${_ascsim_path}" ${_ascsim_mode} ${ARGN})
  set(${_ascsim_result} "${_ascsim_value}" PARENT_SCOPE)
endfunction()

function(execute_process)
  cmake_parse_arguments(given "" "OUTPUT_VARIABLE" "" ${ARGV})
  if(given_OUTPUT_VARIABLE)
    set(${given_OUTPUT_VARIABLE} "${_ascsim_unknown}" PARENT_SCOPE)
  endif()
endfunction()

set(CMAKE_SOURCE_DIR "${_ascsim_project}")
set(PROJECT_SOURCE_DIR "${_ascsim_project}")
_ascsim_read_folder("${CMAKE_SOURCE_DIR}")
_ascsim_read_parts()
