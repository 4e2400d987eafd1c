resource "vault_auth_backend" "login" {
  type = "approle"
  path = "login-${var.unique}"
}

resource "vault_approle_auth_backend_role" "deploy" {
  backend   = vault_auth_backend.login.path
  role_name = "deploy-${var.unique}"
  token_ttl = 900
}
