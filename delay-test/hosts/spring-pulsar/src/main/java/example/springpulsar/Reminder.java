package example.springpulsar;

public class Reminder {

    public String text;
}
