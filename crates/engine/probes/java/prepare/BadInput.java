package unmoved.prepare;

/** Something that the user has to put right, with the cause as its message. */
final class BadInput extends Exception {
    private static final long serialVersionUID = 1;

    BadInput(String cause) {
        super(cause);
    }
}
