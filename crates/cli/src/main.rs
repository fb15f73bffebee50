fn main() {
    unmoved_engine::run::enter_sandbox_if_asked();
}
