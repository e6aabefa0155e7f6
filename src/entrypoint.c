/* R looks for R_init_<package>; calling into Rust from it also keeps the static library linked. */
void R_init_flowblocks_extendr(void *dll);
void register_extendr_panic_hook(void);

void R_init_flowblocks(void *dll) {
  register_extendr_panic_hook();
  R_init_flowblocks_extendr(dll);
}
