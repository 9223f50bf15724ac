add_subdirectory(Dialect)
add_subdirectory(Transforms)
add_subdirectory(Conversion)

add_custom_target(TGraphGenerated DEPENDS TGraphDialectGenerated TGraphTransformsGenerated
                                          TGraphConversionGenerated)
