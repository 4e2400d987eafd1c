resource "vault_mount" "store" {
  path        = "store-${var.unique}"
  type        = "kv"
  description = "Keys of the shop"
  options     = { version = "1" }
}
