//! The OpenAPI document, from the same declarations that are served.

use axum::http::Method;
use stage::Problem;
use utoipa::PartialSchema;
use utoipa::openapi::path::{OperationBuilder, Parameter, ParameterBuilder, ParameterIn};
use utoipa::openapi::request_body::RequestBodyBuilder;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{
    Components, Content, HttpMethod, InfoBuilder, License, OpenApi, Paths, Ref, Required, ResponseBuilder, Tag,
};

use super::call::WORLD;
use super::reply::PROBLEM;
use super::route::Draft;
use super::{Access, Route, Scope};

const TOKEN: &str = "token";

/// Each refusal's status, name and meaning, and which routes may give it.
type Refusals = [(u16, &'static str, &'static str, fn(&Route) -> bool); 14];
const REFUSALS: Refusals = [
    (307, "WrongNode", "Another node owns the world. Send the same request to `Location`.", is_for_worlds),
    (400, "Unparsed", "The body or the URL does not parse.", |_| true),
    (401, "NoToken", "The token is missing, unknown or revoked.", |route| !matches!(route.access, Access::Open)),
    (403, "Forbidden", "The token does not allow this, or the host or origin is foreign.", |_| true),
    (404, "Unknown", "There is no such world, or no such thing in it.", |route| route.draft.path.contains('{')),
    (408, "Stalled", "The body stopped arriving.", |route| !route.draft.takes.is_empty()),
    (409, "Conflict", "The world's state does not allow this; `code` says why.", is_for_worlds),
    (410, "CursorGone", "The cursor is too old, or from before a load.", |route| route.draft.path.contains("/events")),
    (412, "Unmet", "A condition in `if`, `If-Match` or `If-None-Match` does not hold.", |route| {
        route.draft.conditional || route.draft.path.ends_with("/edits")
    }),
    (413, "TooLarge", "The body is over the limit.", |route| !route.draft.takes.is_empty()),
    (422, "Invalid", "The request has mistakes; `diagnostics` lists them all.", is_for_worlds),
    (429, "Busy", "Too many such requests are waiting. Try again after `Retry-After`.", is_for_worlds),
    (500, "Fault", "A bug, or damaged storage. Nothing was changed.", |_| true),
    (503, "Unavailable", "The database is unavailable. A write may or may not have been committed.", |_| true),
];

fn is_for_worlds(route: &Route) -> bool {
    route.draft.path.starts_with("/v1/worlds")
}

/// # Panics
/// If two different schemas have one name.
pub fn document(routes: &[Route]) -> OpenApi {
    let info = InfoBuilder::new()
        .title("Callboard")
        .version(env!("CARGO_PKG_VERSION"))
        .description(Some(env!("CARGO_PKG_DESCRIPTION")))
        .license(Some(License::new(env!("CARGO_PKG_LICENSE"))));
    let (mut paths, mut tags) = (Paths::new(), Vec::new());
    for route in routes {
        let method = match route.draft.method {
            Method::POST => HttpMethod::Post,
            Method::PUT => HttpMethod::Put,
            Method::DELETE => HttpMethod::Delete,
            _ => HttpMethod::Get,
        };
        paths.add_path_operation(route.draft.path, vec![method], operation(route));
        tags.push(route.draft.tag);
    }
    tags.dedup();
    let mut document = OpenApi::new(info.build(), paths);
    document.tags = Some(tags.into_iter().map(Tag::new).collect());
    document.components = Some(components(routes));
    document
}

fn components(routes: &[Route]) -> Components {
    let (mut components, mut shared) = (Components::new(), Draft::default());
    let problem = shared.refer::<Problem>();
    for (name, schema) in routes.iter().flat_map(|route| &route.draft.schemas).chain(&shared.schemas) {
        let earlier = components.schemas.insert(name.clone(), schema.clone());
        assert!(earlier.is_none_or(|earlier| earlier == *schema), "two schemas are called {name}");
    }
    for (_, name, meaning, _) in REFUSALS {
        let response =
            ResponseBuilder::new().description(meaning).content(PROBLEM, Content::new(Some(problem.clone())));
        components.responses.insert(name.into(), response.build().into());
    }
    components.add_security_scheme(TOKEN, SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    components
}

fn operation(route: &Route) -> OperationBuilder {
    let draft = &route.draft;
    let scopes = match route.access {
        Access::Write(scopes) => format!("\n\nScope: {}.", Scope::list(scopes, " or ")),
        _ => String::new(),
    };
    let success = ResponseBuilder::new().description(draft.status.canonical_reason().unwrap_or_default());
    let success =
        draft.gives.iter().fold(success, |it, (media, schema)| it.content(*media, Content::new(schema.clone())));
    let body = (draft.takes.iter())
        .fold(RequestBodyBuilder::new(), |it, (media, schema)| it.content(*media, Content::new(schema.clone())));
    let mut operation = OperationBuilder::new()
        .tag(draft.tag)
        .operation_id(Some(draft.name))
        .summary(Some(draft.summary))
        .description(Some(format!("{}{scopes}", draft.about).trim().to_owned()).filter(|text| !text.is_empty()))
        .parameters(Some(parameters(route)).filter(|all| !all.is_empty()))
        .request_body((!draft.takes.is_empty()).then(|| body.required(Some(Required::True)).build()))
        .response(draft.status.as_str(), success.build());
    for (status, name, ..) in REFUSALS.iter().filter(|(.., applies)| applies(route)) {
        operation = operation.response(status.to_string(), Ref::from_response_name(*name));
    }
    if draft.conditional && draft.method == Method::GET {
        operation = operation.response("304", ResponseBuilder::new().description("It has not changed.").build());
    }
    if matches!(route.access, Access::Open) {
        return operation;
    }
    // The empty requirement is a server without tokens.
    operation.securities(Some([SecurityRequirement::new(TOKEN, [""; 0]), SecurityRequirement::default()]))
}

fn parameters(Route { draft, access, .. }: &Route) -> Vec<Parameter> {
    let text = |name: &str, place, required, about: Option<&str>| {
        let parameter = ParameterBuilder::new().name(name).parameter_in(place).required(required);
        parameter.description(about).schema(Some(String::schema())).build()
    };
    let in_path: Vec<_> = draft.path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}')).collect();
    let path = in_path
        .iter()
        .map(|name| text(name, ParameterIn::Path, Required::True, (*name == WORLD).then_some("The world's id.")));
    let query = draft.parameters.iter().filter(|parameter| !in_path.contains(&&*parameter.name)).cloned();
    let about = Some("A repeat with the same key returns the first reply and does nothing.");
    let key = matches!(access, Access::Write(_))
        .then(|| text("Idempotency-Key", ParameterIn::Header, Required::False, about));
    let conditions = [
        ("If-Match", "Goes ahead only if it has one of these `ETag`s, or with `*` if it exists."),
        ("If-None-Match", "Goes ahead only if it has none of these `ETag`s, or with `*` if it does not exist."),
    ];
    let conditions = conditions.map(|(name, about)| text(name, ParameterIn::Header, Required::False, Some(about)));
    path.chain(query).chain(key).chain(conditions.into_iter().filter(|_| draft.conditional)).collect()
}
