// The command line of jstk.
#include <CLI/CLI.hpp>
#include <csignal>
#include <span>

#include "commands/commands.h"
#include "core/os/error.h"
#include "core/records/options.h"
#include "core/records/text.h"

namespace jstk {
namespace {

constexpr const char* kTargetHelp = "The JVM: its pid, or its main class or jar if only one JVM runs that";

// The agent's options, as --NAME=VALUE, gathered in its own syntax.
void add_agent_options(CLI::App& command, std::string& options,
                       const std::function<bool(const std::string&)>& is_offered) {
  for (const OptionSpec& spec : option_specs()) {
    if (!is_offered(spec.name)) continue;
    const auto append = [&options, &spec](const std::string& value) {
      if (value.find_first_of(",\n") != std::string::npos)
        throw UsageError("--" + spec.name + " cannot hold a comma; join lists with +");
      options += spec.name + (spec.value.empty() ? "" : "=" + value) + ",";
      try {
        parse_options(options);
      } catch (const Error& error) {
        throw UsageError(error.what());
      }
    };
    const std::string names = (spec.name == "duration" ? "-d,--" : "--") + spec.name;
    CLI::Option* option =
        spec.value.empty() ? command.add_flag_callback(names, [append] { append(""); })
                           : command.add_option_function<std::string>(names, append)->type_name(spec.value);
    option->description(spec.help + (spec.by_default.empty() ? "" : " (" + spec.by_default + ")"))
        ->group("Agent options");
  }
}

void add_text_style(CLI::App& command, TextStyle& style) {
  command.add_flag("--java-only", style.java_only, "Leave native frames out of text");
  command.add_flag("--group", style.group, "Show identical stacks once in text");
}

void add_library_option(CLI::App& command, std::string& library) {
  command.add_option("--agent", library, "The library to load, if not the one that came with jstk")
      ->type_name("FILE");
}

CLI::App* add_dump(CLI::App& app, DumpCommand& dump) {
  CLI::App* command =
      app.add_subcommand("dump", "Print what every thread of a JVM is doing, even if it is stuck");
  command->add_option("PID", dump.target, kTargetHelp)->required()->type_name("");
  command->add_option("--format", dump.format, "Like jstack, one dump record, or a frame a line (text)")
      ->check(CLI::IsMember({"text", "json", "pstack"}));
  command->add_option("-o,--output", dump.output, "Write to this file")->type_name("FILE");
  command->add_flag("--force", dump.force, "Read from outside, and load nothing into the JVM");
  add_text_style(*command, dump.style);
  add_library_option(*command, dump.agent_library);
  add_agent_options(*command, dump.options, [](const std::string& name) {
    return name == "threads" || name == "depth" || name == "capture" || name == "signal";
  });
  command->footer(
      "Examples:\n  jstk dump 4711\n  jstk dump MyApp --java-only --group\n  jstk dump 4711 --force --format "
      "json -o dump.json");
  return command;
}

CLI::App* add_record(CLI::App& app, RecordCommand& record) {
  CLI::App* command =
      app.add_subcommand("record", "Record dumps and events of a running JVM, or of one that it starts");
  command->add_option("PID", record.target, kTargetHelp)->type_name("");
  command
      ->add_option("-o,--output", record.output,
                   "Write to this file, or JSON Lines to stdout for -, instead of printing")
      ->type_name("FILE");
  add_library_option(*command, record.agent_library);
  add_agent_options(*command, record.options, [](const std::string& name) { return name != "file"; });
  command->footer(
      "Examples:\n  jstk record 4711 -d 30s -o out.json\n  jstk record MyApp --events=gc --dump=off\n  jstk "
      "record -o out.json -- java -jar app.jar");
  return command;
}

CLI::App* add_print(CLI::App& app, PrintCommand& print) {
  CLI::App* command = app.add_subcommand("print", "Show a recording as text or as JSON Lines");
  command->add_option("FILE", print.file, "The recording, or - for stdin")->required()->type_name("");
  command->add_flag("--json", print.style.json, "One JSON record a line");
  command->add_option("--type", print.style.types, "Only records of this type; may be repeated")
      ->allow_extra_args(false)
      ->type_name("TYPE")
      ->check(CLI::IsMember({"header", "dump", "thread_start", "thread_end", "gc", "stats"}));
  add_text_style(*command, print.style.text);
  command->footer(
      "Examples:\n  jstk print out.json --type dump --group\n  jstk print out.json --json --type gc | jq "
      ".duration_ns");
  return command;
}

void check_usage(const DumpCommand& dump) {
  if (dump.format == "json" && (dump.style.java_only || dump.style.group)) {
    throw UsageError("--java-only and --group are for text; filter the JSON with jq instead");
  }
}

void check_usage(const RecordCommand& record) {
  if (record.target.empty() == record.launch.empty())
    throw UsageError("give either a PID, or -- and a java command; see 'jstk record --help'");
  for (const std::string& option : split(record.options, ',')) {
    if (!record.target.empty() && (option == "interpose" || option.starts_with("log"))) {
      throw UsageError("--" + option.substr(0, option.find('=')) +
                       " is for the whole JVM, and can be given only at launch");
    }
  }
}

bool run_command_line(std::span<char*> arguments) {
  DumpCommand dump;
  RecordCommand record;
  PrintCommand print;
  CLI::App app("jstk shows the Java and native frames of every thread of a HotSpot JVM.", "jstk");
  app.set_version_flag("--version", "jstk " JSTK_VERSION);
  app.require_subcommand(0, 1);
  app.footer(
      "Examples:\n  jstk ps\n  jstk dump 4711\n  jstk record -o out.json -- java -jar app.jar\n  jstk print "
      "out.json");
  const CLI::App* is_ps =
      app.add_subcommand("ps", "List the JVMs that you may inspect")->footer("Example:\n  jstk ps");
  const CLI::App* is_dump = add_dump(app, dump);
  const CLI::App* is_record = add_record(app, record);
  const CLI::App* is_print = add_print(app, print);

  if (arguments.size() > 1 && arguments[1] == std::string_view("record")) {
    const auto dashes = std::find(arguments.begin(), arguments.end(), std::string_view("--"));
    if (dashes != arguments.end()) record.launch.assign(dashes + 1, arguments.end());
    arguments = {arguments.begin(), dashes};
  }
  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::Success& request) {
    return app.exit(request) == 0;
  } catch (const CLI::ParseError& error) {
    const std::string command =
        app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ";
    throw UsageError(error.what() + ("; see 'jstk " + command + "--help'"));
  }
  if (*is_ps) return list_jvms();
  if (*is_print) return run(print);
  if (*is_dump) {
    check_usage(dump);
    return run(dump);
  }
  if (!*is_record) throw UsageError("give a command: ps, dump, record or print; see 'jstk --help'");
  check_usage(record);
  return run(record);
}

}  // namespace
}  // namespace jstk

int main(int count, char** arguments) {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    return jstk::run_command_line({arguments, static_cast<std::size_t>(count)}) ? 0 : 1;
  } catch (const jstk::ReaderLeft&) {
    return 1;
  } catch (const jstk::UsageError& error) {
    jstk::tell_user(error.what());
    return 2;
  } catch (const std::exception& error) {
    jstk::tell_user(error.what());
    return 1;
  }
}
