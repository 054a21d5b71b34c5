target_sources(cairn_objects PRIVATE
)
