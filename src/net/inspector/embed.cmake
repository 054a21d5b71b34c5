# Writes the files of FOLDER, which need not exist, to OUTPUT as the list that page.h declares.

file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*)
set(arrays "")
set(entries "")
set(number 0)
foreach(name IN LISTS names)
  file(READ ${FOLDER}/${name} digits HEX)
  string(REPEAT "." 64 line)
  string(REGEX REPLACE "(${line})" "\\1\n" digits "${digits}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," digits "${digits}")
  string(APPEND arrays "static const uint8_t file_${number}[] = {\n${digits}};\n")
  string(APPEND entries "    {\"${name}\", {file_${number}, sizeof file_${number}}},\n")
  math(EXPR number "${number} + 1")
endforeach()

file(WRITE ${OUTPUT} "#include \"net/inspector/page.h\"\n\n${arrays}
const cairn_page_file cairn_page_files[] = {\n${entries}    {NULL, {NULL, 0}}};\n")
