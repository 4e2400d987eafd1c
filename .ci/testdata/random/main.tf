resource "random_id" "kept" {
  byte_length = 4
  keepers     = { k = null }
}

resource "random_string" "upper" {
  length    = 8
  min_upper = 1
}
