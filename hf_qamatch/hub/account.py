"""What the Hub's `whoami` says of a token: the only way to know its rights without using them."""

from pydantic import AliasPath, BaseModel, Field

TOKEN = ("auth", "accessToken")


class Membership(BaseModel):
    name: str
    role: str | None = Field(None, validation_alias="roleInOrg")


class Scope(BaseModel):
    """What a fine-grained token may do with one user, organisation or repository."""

    name: str = Field("", validation_alias=AliasPath("entity", "name"))
    permissions: list[str] = []

    @property
    def writes(self) -> bool:
        return any(each.startswith("repo.") and each.endswith("write") for each in self.permissions)


class Account(BaseModel):
    name: str
    orgs: list[Membership] | None = None
    role: str | None = Field(None, validation_alias=AliasPath(*TOKEN, "role"))
    scopes: list[Scope] | None = Field(
        None, validation_alias=AliasPath(*TOKEN, "fineGrained", "scoped")
    )

    def may_create_in(self, owner: str) -> bool:
        """False only where the Hub has said enough to be sure."""
        if self.role == "read":
            return False
        if self.scopes is not None:
            owners = [scope.name for scope in self.scopes if scope.writes]
        elif self.role == "write" and self.orgs is not None:
            owners = [self.name, *(org.name for org in self.orgs if org.role != "read")]
        else:  # A login through the browser, for one, may not list its rights.
            return True
        return owner.lower() in map(str.lower, owners)
