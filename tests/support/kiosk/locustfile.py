from locust import FastHttpUser, task


class Visitor(FastHttpUser):
    @task
    def buy(self) -> None:
        self.client.get("/ticket")
