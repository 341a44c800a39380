#include "client/start.hpp"

#include <fmt/core.h>

#include "client/calls.hpp"
#include "client/clues.hpp"
#include "client/history.hpp"
#include "client/software.hpp"
#include "util/signals.hpp"

namespace ferry {
namespace {

struct Prepared {
    RunRequest request;
    std::unique_ptr<Upload> upload;  // null unless the project is copied
    reply::Plan plan;
};

Prepared read_project(Link& link, const Wish& wish, Strings& notes, Dialogue& dialogue,
                      Upload::Aim aim = Upload::Aim::send) {
    Prepared made{gather(wish, link, notes)};
    auto& request = made.request;
    if (link.is_remote() && !request.in) {
        made.upload =
            std::make_unique<Upload>(link, request.project, request.script ? request.script->path : "", dialogue, aim);
    }
    request.clues = clues_for(request, link, made.upload.get());
    return made;
}

void add_start_files(RunRequest& request) {
    if (request.clues.r_version.empty() && !request.script) return;
    Strings paths{request.script ? request.script->path : request.clues.facts.value_or(Records()).value("script")};
    if (!request.in) paths.insert(paths.end(), {request.workdir + "/.Rprofile", request.workdir + "/.Renviron"});
    for (const auto& path : paths) {
        if (auto file = read_script(path)) request.clues.start_files.push_back(std::move(*file));
    }
}

Prepared prepare(Link& link, const Wish& wish, bool rehearse, Dialogue& dialogue) {
    Strings notes;
    auto made = read_project(link, wish, notes, dialogue);
    if (rehearse && link.is_remote()) add_start_files(made.request);
    const auto& request = made.request;
    made.plan = link.ask(op::Propose{request, rehearse}, dialogue.listener());
    if (made.upload) check_matches_travel(request, made.upload->files());
    for (const auto* some : {&made.plan.notes, &notes}) {
        for (const auto& note : *some) dialogue.say_once(note);
    }
    return made;
}

// A refusal should not come after an hour's upload.
void require_acceptable(Link& link, const RunRequest& request) {
    const auto plan = link.ask(op::Propose{request, true});
    if (!plan.refusal || plan.could_ask_for_less) return;
    throw run_refused(link.cluster(), plan.refusal->what, plan.refusal->next_step);
}

Error unconfirmed(const Unreachable& error, std::uint32_t number) {
    return {Blame::cluster, fmt::format("{}\nRun {} may have been submitted all the same.", error.what(), number),
            fmt::format("ferry wait {}", number)};
}

}  // namespace

Checked check_run(Link& link, const Wish& wish, Dialogue& dialogue) {
    Strings notes;
    const auto made = read_project(link, wish, notes, dialogue);
    Provider provider(link, {made.request}, dialogue);
    provider.reach(Goal::check);
    // With no R here, the cluster's must read the script.
    if (!provider.has_examined() && provider.is_for_r() && made.upload) {
        provider.reach(Goal::check, made.upload->send(link.record().survey.workspace, [] {}).snapshot);
    }
    return {provider.findings(), provider.has_examined()};
}

reply::Plan rehearse_run(Link& link, const Wish& wish, Dialogue& dialogue) {
    auto made = prepare(link, wish, true, dialogue);
    Provider provider(link, {made.request}, dialogue);
    provider.insist(Goal::rehearse);
    for (const auto line : lines_of(provider.r_start())) made.plan.explanation.emplace_back(line);
    if (made.upload) {
        const auto& files = made.upload->files();
        made.plan.explanation.push_back(fmt::format(
            "The project is {}, with {} ({}). What {} lacks of it would be sent.", printable(made.request.project),
            counted(std::ranges::count_if(files, &FileEntry::is_file), "file"), format_size(total_size(files)),
            link.cluster()));
    }
    return std::move(made.plan);
}

Foresight foresee_run(Link& link, const Wish& wish, Dialogue& dialogue) {
    Strings notes;
    const auto made = read_project(link, wish, notes, dialogue, Upload::Aim::look);
    Foresight seen{link.ask(op::Foresee{made.request})};
    if (!seen.prospect.refusal.empty())
        throw Error(Blame::cluster, "it would refuse the run: " + replaced(seen.prospect.refusal, "\n", "; "));
    Provider provider(link, {made.request}, dialogue);
    provider.reach(Goal::rehearse);
    for (const auto& finding : provider.findings()) {
        if (finding.is_error && !wish.session)
            throw bad_input("the script would fail: " + finding.message, finding.remedy);
    }
    seen.to_install = provider.missing_packages();
    if (made.upload) seen.to_send = made.upload->lacking(parent_of(link.ask(op::Propose{made.request}).directory));
    return seen;
}

Started start_run(Link& link, const Wish& wish, Dialogue& dialogue) {
    auto made = prepare(link, wish, false, dialogue);
    const auto& plan = made.plan;
    Shipment shipment;
    Provider provider(link, {made.request}, dialogue);
    if (made.upload) {
        shipment = made.upload->send(parent_of(plan.directory), [&] {
            provider.insist(Goal::script);
            require_acceptable(link, made.request);
        });
        shipment.edited = made.upload->edited_results(plan.ancestors);
    }
    provider.insist(Goal::install, shipment.snapshot);
    if (wish.calls) send_inputs(link, plan.directory, wish.calls->folder, dialogue);
    const Registration run{.name = plan.name,
                           .cluster = link.cluster(),
                           .project = made.request.project,
                           .directory = plan.directory,
                           .command = plan.fingerprint,
                           .created = calendar_time(),
                           .session = wish.session,
                           .history = wish.trial ? "" : history_key(wish)};
    return enrol(link, run, made.upload.get(), plan.ancestors, [&](std::uint32_t number) {
        return link.ask(op::Submit{std::move(made.request), number, shipment}, dialogue.listener()).status;
    });
}

Started enrol(Link& link, Registration run, Upload* upload, const Strings& ancestors,
              const std::function<RunStatus(std::uint32_t number)>& submit) {
    catch_signals({SIGINT});
    if (signal_is_pending(SIGINT)) throw Error(Blame::system, "nothing was submitted");
    registry().add(run);
    const RunNotes notes(run.number);
    try {
        if (link.is_remote()) {
            remove_tree(notes.folder());
            upload != nullptr ? upload->save_list(notes.sent()) : write_files(notes.sent(), {});
            if (upload != nullptr && !ancestors.empty()) write_files(notes.newer(), upload->newer_than(ancestors));
        }
        return {run, as_seen(run, submit(run.number)), 0};
    } catch (const Unreachable& error) {
        throw unconfirmed(error, run.number);
    } catch (const Error&) {
        remove_tree(notes.folder());
        registry().take_back(run.number);
        throw;
    }
}

Resumption current_code(Link& link, Registration& run, const RunStatus& status, const Choices& typed,
                        std::optional<Upload>& upload, Dialogue& dialogue) {
    Resumption how{typed};
    const auto& origin = status.origin;
    if (!origin) return how;
    if (!link.is_remote() || !has_project(run, *origin)) {
        dialogue.say("Its project is not here, so it goes on with the code that it had.");
        return how;
    }
    how.setup = link.setup();
    const auto inside = path_below(origin->script, origin->project);
    const auto path = inside ? join_path(run.project, *inside) : origin->script;
    const auto script = read_script(path);
    if (!script && !path.empty() && (inside || run.origin.empty())) {
        throw bad_input("the run's script, " + printable(path) + ", is gone", "put it back");
    }
    if (script && (!inside || !origin->copied)) how.script = whole_script(*script);
    if (!path.empty()) how.clues = clues_for_resume(path, join_path(run.project, origin->folder), run.project, link);
    if (origin->copied) {
        link.hang_up();
        how.shipment = upload.emplace(link, run.project, path, dialogue).send(parent_of(run.directory), [] {});
        how.shipment.edited = upload->edited_since(run);
    }
    return how;
}

Started resume_run(Link& link, const Registration& registered, const Choices& typed, Dialogue& dialogue) {
    auto run = registered;
    const auto before = as_seen(run, link.ask(op::Follow{ref_of(run)}).status);
    if (before.state == State::done) return {run, before};
    std::optional<Upload> upload;
    // A live run is refused by the cluster, and nothing need be sent to hear that.
    const bool may_resume = before.over || before.stop || before.state == State::failed;
    auto how = may_resume ? current_code(link, run, before, typed, upload, dialogue) : Resumption{typed};
    if (may_resume)
        Provider(link, {.run = ref_of(run), .how = how}, dialogue).insist(Goal::install, how.shipment.snapshot);
    catch_signals({SIGINT});
    try {
        auto progress = link.ask(op::Resume{ref_of(run), std::move(how)}, dialogue.listener());
        // An adopted run keeps what it had made in place of this machine's files, so it may replace none of them.
        if (upload && run.origin.empty()) upload->save_list(RunNotes(run.number).sent());
        return {run, as_seen(run, std::move(progress.status)), progress.since};
    } catch (const Unreachable& error) {
        throw unconfirmed(error, run.number);
    }
}

}  // namespace ferry
