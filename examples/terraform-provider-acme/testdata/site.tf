resource "acme_site" "it" {
  name = "site-${var.unique}"
  note = "Our shop"
}
