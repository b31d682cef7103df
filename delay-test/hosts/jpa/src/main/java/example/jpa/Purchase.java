package example.jpa;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
class Purchase {

    @Id
    private String id;

    protected Purchase() {}

    Purchase(String id) {
        this.id = id;
    }
}
