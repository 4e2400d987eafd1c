resource "vault_policy" "readers" {
  name   = "readers-${var.unique}"
  policy = "path \"shop/*\" { capabilities = [\"read\"] }"
}
