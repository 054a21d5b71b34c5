target_sources(cairn_objects PRIVATE
  ancestry.c
  anchors.c
  hunks.c
  readable.c
  shortest.c
  splice.c
  three_way.c
  weave.c
  weave_order.c
  weave_pieces.c
  windows.c
)
